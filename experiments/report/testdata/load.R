# Loads a folder's tables with no options, checks their types, and saves them again in DIR/R.
folder <- commandArgs(trailingOnly = TRUE)[1]
text <- "^(collector|workload|clock|status|fault|profile|host|build|error|kind|cause|phase|measure|reason|counter|study|caveats|label|folder|metric|verdict)$"
flags <- "^(verify|oversubscribed|safepoint_excluded|concurrent|chosen|counted)$"

paths <- list.files(c(folder, file.path(folder, "report")), "[.]csv$", full.names = TRUE)
stopifnot(length(paths) == 14)
dir.create(file.path(folder, "R"))
for (path in paths) {
  table <- read.csv(path)
  header <- strsplit(readLines(path, 1), ",")[[1]]
  stopifnot(nrow(table) == length(readLines(path)) - 1, identical(header, names(table)))
  for (name in setdiff(names(table), "checksum")) {
    column <- table[[name]]
    right <- if (grepl(text, name)) is.character else if (grepl(flags, name)) is.logical else is.numeric
    if (!all(is.na(column)) && !right(column)) stop(path, ": ", name, " is ", class(column))
  }
  # R takes 0x... for a number, so the checksum needs its class named.
  if (basename(path) == "runs.csv") table <- read.csv(path, colClasses = c(checksum = "character"))
  if (dirname(path) == folder) write.csv(table, file.path(folder, "R", basename(path)), row.names = FALSE)
}
