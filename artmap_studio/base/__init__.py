"""What every layer shares: errors, settings, jobs, files and folders."""
