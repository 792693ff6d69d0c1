# Read by OP-TEE's dev kit, which ../Makefile runs in this folder with TA_DIR set to one TA's folder.
global-incdirs-y += ../include ../common ../$(TA_DIR)
srcs_ext_base-y := ..
srcs_ext-y += $(patsubst ../%,%,$(wildcard ../common/*.c ../$(TA_DIR)/*.c))
cflags-y += -std=gnu11 -O2 -Werror
cflags-y += -DBUILD_KIND=$(BUILD_KIND) -DBUILD_VERSION=$(CFG_TA_VERSION)
# The dev kit asks for this C89 habit; returning a small struct is plain C11.
cflags-remove-y += -Waggregate-return -Wdeclaration-after-statement
