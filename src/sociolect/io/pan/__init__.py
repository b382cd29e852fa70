"""The files of the PAN shared tasks: authors, truth and answers."""
