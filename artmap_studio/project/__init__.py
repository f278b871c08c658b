"""Saved work: the project file, and recovery after a crash. Importing this package loads nothing heavy."""

from artmap_studio.project.projectfile import SUFFIX, is_project, read_project, save_project
from artmap_studio.project.records import Project, SavedRun
from artmap_studio.project.recovery import Leftover, Recovery

__all__ = ["SUFFIX", "Leftover", "Project", "Recovery", "SavedRun", "is_project", "read_project", "save_project"]
