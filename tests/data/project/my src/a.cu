// Only named by the commands.
