"""What the pages share: the server, the rules of access, styles and scripts."""
