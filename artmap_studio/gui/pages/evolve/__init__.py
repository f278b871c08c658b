"""The Evolve page: the settings of a run, and the run as it goes."""
