include src/tracer/threads/local.mk
