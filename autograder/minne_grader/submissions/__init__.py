"""From a download, a folder or an archive to each student's files."""
