"""The classifier as a workbook that calculates, with no macro and no function newer than Excel 2013."""
