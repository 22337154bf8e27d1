libheaptui_a_SOURCES += \
	src/formats/snapshot/edges.h \
	src/formats/snapshot/exported.h \
	src/formats/snapshot/write.c \
	src/formats/snapshot/write.h \
	src/formats/snapshot/write_plan.c \
	src/formats/snapshot/write_plan.h \
	src/formats/snapshot/write_text.c \
	src/formats/snapshot/write_text.h
