"""What every layer stands on: errors, time, logs, threads and reading users' files."""
