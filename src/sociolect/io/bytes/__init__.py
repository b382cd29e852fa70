"""Files, folders, archives and pipes as bytes and text."""
