# R refuses packages built before version 4, though those of plain R code load once the stamp is renewed.
for (path in Sys.glob(file.path(commandArgs(trailingOnly = TRUE), "*", "Meta", "package.rds"))) {
  info <- readRDS(path)
  if (info$Built$R < "4.0.0") {
    info$Built$R <- getRversion()
    # Replace the file rather than write to it: it is hard-linked to the package cache.
    saveRDS(info, paste0(path, ".new"))
    file.rename(paste0(path, ".new"), path)
  }
}
