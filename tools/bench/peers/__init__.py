"""Code shared by the tools that check and time tenon against other runtimes, its peers."""
