# Runs DSS for error_rates.py.
#   dss.R export FOLDER         writes the package's RRBS data as counts.tsv and design.tsv
#   dss.R test TABLE SHEET OUT  tests a table with a heading for each column, and writes OUT.sites and OUT.regions
suppressMessages(library(DSS))
arguments <- commandArgs(TRUE)
save <- function(table, path) write.table(table, path, sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE)

if (arguments[1] == "export") {
  data(RRBS)
  counts <- cbind(start(RRBS), as.matrix(getCoverage(RRBS, type = "Cov")), as.matrix(getCoverage(RRBS, type = "M")))
  save(counts, file.path(arguments[2], "counts.tsv"))
  save(design, file.path(arguments[2], "design.tsv"))
  quit()
}

counts <- read.delim(arguments[2])
sheet <- read.csv(arguments[3], stringsAsFactors = TRUE)
names <- as.character(sheet$sample)
sample_of <- function(name) {
  reads <- counts[[paste0(name, "_reads")]]
  data.frame(chr = counts$chrom, pos = counts$start, N = reads, X = counts[[paste0(name, "_methylated")]])[reads > 0, ]
}
study <- makeBSseqData(lapply(names, sample_of), names)
sites <- if (is.null(sheet$donor)) {
  groups <- split(names, sheet$group)
  DMLtest(study, groups[[1]], groups[[2]], smoothing = TRUE, ncores = 1)
} else {
  DMLtest.multiFactor(DMLfit.multiFactor(study, sheet, ~ donor + group, smoothing = TRUE), term = "group")
}
save(data.frame(sites$pos, sites[[grep("^pval", colnames(sites))]]), paste0(arguments[4], ".sites"))
at_threshold <- function(threshold) {
  regions <- callDMR(sites, p.threshold = threshold)
  if (NROW(regions) > 0) data.frame(threshold, regions$start, regions$end + 1, abs(regions$areaStat))
}
save(do.call(rbind, lapply(10^-(2:8), at_threshold)), paste0(arguments[4], ".regions"))
