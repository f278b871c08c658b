"""The papers' tables, and the figures that they printed."""
