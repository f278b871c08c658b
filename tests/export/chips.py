"""Running a header's `classify` here, and building it for small chips. The header is model.h in `folder`."""

import subprocess

import numpy as np

from artmap_studio.data.encoding.encoder import NumberEncoding

PROCESSORS = {
    "Cortex-M0": ["-mcpu=cortex-m0"],
    "Cortex-M4F": ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
}
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow", "-Wconversion", "-Wdouble-promotion"]
CLASSIFY = r"""
#include <stdio.h>
#include "model.h"
int main(void) {
    float cells[MODEL_COLUMNS];
    FILE *file = fopen("cells", "rb");
    while (fread(cells, sizeof cells, 1, file)) printf("%d\n", model_classify(cells));
    return 0;
}
"""
FIRMWARE = """
#include "model.h"
float cells[MODEL_COLUMNS];
int main(void) { return %s; }
"""


def as_floats(encoder, table):
    """A category is its value's place. Missing-value codes are left for the header to find."""
    columns = []
    for item, column in encoder.paired(table):
        if isinstance(item, NumberEncoding):
            columns.append(item.source(column))
        else:
            empty = np.array([not value for value in column.labels.values])[column.labels.codes]
            columns.append(np.where(empty, np.nan, item.read(column)))
    return np.column_stack(columns).astype(np.float32)


def classified(classifier, tables, folder, soft, compiler="gcc"):
    """With the header's own float routines, or with the processor's. There is no -lm."""
    np.vstack([as_floats(classifier.standalone().encoder, table) for table in tables]).tofile(folder / "cells")
    (folder / "main.c").write_text(CLASSIFY)
    flags = ["-std=c99", "-O1", *STRICT, f"-DMODEL_SOFT_FLOAT={int(soft)}"]
    subprocess.run([compiler, *flags, "main.c", "-o", "main.exe"], cwd=folder, check=True)
    return np.array(subprocess.check_output([folder / "main.exe"], cwd=folder).split(), int)


def flash_taken(folder, processor):
    """Bytes of code and data, with whatever they bring in from the libraries. The program is left as chip.elf."""
    flags = ["-Os", "-mthumb", *PROCESSORS[processor], *STRICT, "-ffunction-sections", "-fdata-sections"]
    flags += ["-Wl,--gc-sections", "--specs=nano.specs", "--specs=nosys.specs"]
    sizes = []
    for result in ("0", "model_classify(cells)"):
        (folder / "chip.c").write_text(FIRMWARE % result)
        subprocess.run(["arm-none-eabi-gcc", *flags, "chip.c", "-o", "chip.elf"], cwd=folder, check=True)
        code, data = subprocess.check_output(["arm-none-eabi-size", "chip.elf"], cwd=folder).split()[6:8]
        sizes.append(int(code) + int(data))
    return sizes[1] - sizes[0]
