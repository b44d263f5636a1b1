"""The files that users give and get: problems, tables and result folders (docs/files.md)."""
