# Prints the environment variables named as arguments, one a line, as R's launcher sets them.
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = ":"))
cat("\n")
writeLines(Sys.getenv(commandArgs(trailingOnly = TRUE)))
