"""Where should the cut-off be?"""
