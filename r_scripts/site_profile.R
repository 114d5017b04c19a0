# R runs /usr/bin/which to find programs, and small systems lack it.
if (!file.exists("/usr/bin/which")) local({
  find_programs <- function(names) {
    folders <- strsplit(Sys.getenv("PATH"), ":", fixed = TRUE)[[1]]
    vapply(names, function(name) {
      paths <- if (grepl("/", name, fixed = TRUE)) name else file.path(folders, name)
      c(paths[file.access(paths, 1) == 0 & !dir.exists(paths)], "")[1]
    }, "")
  }
  unlockBinding("Sys.which", baseenv())
  assign("Sys.which", find_programs, baseenv())
  lockBinding("Sys.which", baseenv())
})
