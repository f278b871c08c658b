"""Made-up data sets, and the examples."""
