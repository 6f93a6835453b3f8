"""What the results of all the tools share: printing, plots, kept games and the viewer."""
