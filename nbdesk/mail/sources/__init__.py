"""Where records come from: files, folders and archives."""
