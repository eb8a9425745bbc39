noinst_LIBRARIES += libanalysis.a
libanalysis_a_SOURCES =
CLI_ANALYSIS_FILES =
