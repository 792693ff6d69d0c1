# Maven runs this; see ../docs/internals/tee.md.
#
#   dist       the simulator and its TAs; with OPTEE_SDK, the signed TAs too    target/dist/
#   test-tas   the TAs that only the contract suite loads                       target/test/
#   direct     the stream TA as libraries, for the benchmarks                   target/bench/
#   check      the unit tests and the fuzzers' corpora, under AddressSanitizer and UBSan
#   lint       clang-format and clang-tidy
#   format     rewrites the sources with clang-format

.DEFAULT_GOAL := dist
include toolchain.mk

RELAY_UUID := 70726f70-6f6c-4973-8001-72656c617931
STREAM_UUID := 70726f70-6f6c-4973-8001-73747265616d
PROBE_UUID := 70726f70-6f6c-4973-8001-70726f626531

# OP-TEE refuses a TA older than one that it has run. Raise this with every security fix.
TA_VERSION := 3
OPTEE_SDK ?=
# A board's kit and key come in the environment; see ../scripts/build-ta.
BOARD_OPTIONS := $(value OPTEE_DEV_KIT)$(value OPTEE_SIGN_KEY)$(value OPTEE_SIGNATURES)
# test/signing builds elsewhere, and only the relay.
OPTEE_TARGET := target
STREAM_GOAL := optee-dist
# The signing script needs the distribution's python3-cryptography.
PYTHON3 ?= /usr/bin/python3

# Whatever is compiled here is for the simulator. ../scripts/build-ta decides for OP-TEE.
LANGUAGE += -DBUILD_KIND=KIND_SIMULATOR -DBUILD_VERSION=$(TA_VERSION)

NATIVE := target/dist/native/linux-$(HOST_ARCH)
SIMULATOR := libpropolis-tee-simulator.so

COMMON := $(wildcard common/*.c)
CLIENT := $(wildcard simulator/client/*.c) simulator/channel.c
RUNTIME := $(filter-out %/main.c %/properties.c,$(wildcard simulator/runtime/*.c))
INSTANCE := $(RUNTIME) simulator/runtime/main.c simulator/channel.c

# A TA sees the GlobalPlatform API and common/, and nothing of the simulator's inside.
INCLUDES := -Iinclude -Isimulator/include
TA_INCLUDES := $(INCLUDES) -Icommon
includes_for = $(if $(filter simulator/%,$1),$(INCLUDES) -Isimulator,$(TA_INCLUDES)) \
  $(if $(filter test/unit/% test/fuzz/% test/direct/%,$1),-Irelay -Istream -Isimulator -Itest/probe)

# Two builds for the host. The simulator cannot limit a TA's stack, so its frames are limited here.
plain_COMPILE := $(call hardened,$(HOST_ARCH))
plain_LINK := $(HARDENED_LINK)
sanitized_COMPILE := $(SANITIZED)
sanitized_LINK := $(SANITIZED)
target/obj/plain/common/%.o target/obj/plain/relay/%.o target/obj/plain/stream/%.o: \
  WARNINGS += -Wstack-usage=1024

objects = $(patsubst %.c,target/obj/$1/%.o,$2)

# $(call host_build,BUILD)
define host_build
target/obj/$1/%.o: %.c Makefile toolchain.mk
	@mkdir -p $$(@D)
	$(CC) $(LANGUAGE) $$(WARNINGS) $($1_COMPILE) $$(call includes_for,$$<) -MMD -MP -c $$< -o $$@
target/obj/$1/%/ta_properties.o: simulator/runtime/properties.c Makefile toolchain.mk
	@mkdir -p $$(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $($1_COMPILE) $(INCLUDES) -Isimulator -I$$* -MMD -MP -c $$< -o $$@
endef
$(foreach build,plain sanitized,$(eval $(call host_build,$(build))))

# $(call simulated_ta,GOAL,BUILD,TA_DIR,FILE,MORE_SOURCES)
define simulated_ta
$1: $4
$4: $(call objects,$2,$(wildcard $3/*.c) $(COMMON) $(INSTANCE) $5 $3/ta_properties.c)
	@mkdir -p $$(@D)
	$(CC) -pie -pthread $($2_LINK) $$^ -lcrypto -o $$@
endef

# $(call optee_ta,GOAL,TA_DIR,UUID,FOLDER,OPTIONS). The script knows what is out of date.
define optee_ta
$1: $4/$3.ta
$4/$3.ta: FORCE
	+$(PYTHON3) ../scripts/build-ta --sources $2 --uuid $3 --version $(TA_VERSION) $5 \
	  --sdk '$(OPTEE_SDK)' --cross-compile '$(CROSS_COMPILE)' \
	  --work $(OPTEE_TARGET)/obj/optee/$3 --out $$@
endef

.PHONY: dist test-tas check FORCE

dist: $(NATIVE)/$(SIMULATOR)
$(NATIVE)/$(SIMULATOR): $(call objects,plain,$(CLIENT))
	@mkdir -p $(@D)
	$(CC) -shared -pthread $(plain_LINK) $^ -o $@

REPORTS := test/report_to_file.c
$(eval $(call simulated_ta,dist,plain,relay,$(NATIVE)/$(RELAY_UUID).sim))
$(eval $(call simulated_ta,dist,plain,stream,$(NATIVE)/$(STREAM_UUID).sim))
$(eval $(call simulated_ta,test-tas,plain,test/probe,target/test/plain/$(PROBE_UUID).sim))
$(eval $(call simulated_ta,test-tas,sanitized,relay,target/test/sanitized/$(RELAY_UUID).sim,$(REPORTS)))
$(eval $(call simulated_ta,test-tas,sanitized,stream,target/test/sanitized/$(STREAM_UUID).sim,$(REPORTS)))
$(eval $(call simulated_ta,test-tas,sanitized,test/probe,target/test/sanitized/$(PROBE_UUID).sim,$(REPORTS)))

.PHONY: direct
direct: target/bench/libstream-vector.so target/bench/libstream-scalar.so
target/bench/libstream-vector.so: $(call objects,plain,stream/kernels_vector.c)
target/bench/libstream-scalar.so: $(call objects,plain,test/direct/scalar.c)
target/bench/libstream-%.so: $(call objects,plain,test/direct/client.c $(COMMON) $(RUNTIME) \
    $(filter-out %/kernels_vector.c,$(wildcard stream/*.c)) stream/ta_properties.c)
	@mkdir -p $(@D)
	$(CC) -shared -pthread $(plain_LINK) $^ -lcrypto -o $@

.PHONY: optee-dist check-signing
dist: optee-dist
ifneq ($(OPTEE_SDK)$(BOARD_OPTIONS),)
$(eval $(call optee_ta,optee-dist,relay,$(RELAY_UUID),$(OPTEE_TARGET)/dist/ta))
$(eval $(call optee_ta,$(STREAM_GOAL),stream,$(STREAM_UUID),$(OPTEE_TARGET)/dist/ta))
else
# The extension's zip takes all of dist/, and must not get an earlier build's TA.
optee-dist:
	rm -rf $(OPTEE_TARGET)/dist/ta
endif

ifneq ($(OPTEE_SDK),)
# A board must never load the probe, so the operator's key does not sign it.
$(eval $(call optee_ta,test-tas,test/probe,$(PROBE_UUID),target/test/optee,--for-tests))
check: check-signing
check-signing:
	$(PYTHON3) test/signing '$(OPTEE_SDK)'
endif

# The tests link the simulator's client library, which looks for TAs beside the program.
# The relay has entry points of its own, and the probe includes the kernels.
STREAM_PRIMITIVES := $(filter-out %/entry.c stream/kernels_%,$(wildcard stream/*.c))
UNIT_TESTS := target/test/sanitized/unit-tests
UNIT_WRAPS := $(patsubst %,-Xlinker --wrap=%,TEE_GetSystemTime TEE_AllocateOperation wipe \
  TEE_ReadObjectData TEE_AEUpdateAAD TEE_AEDecryptFinal TEE_DigestDoFinal TEE_DeriveKey \
  TEE_AsymmetricVerifyDigest)
$(UNIT_TESTS): $(call objects,sanitized,$(wildcard test/unit/*.c relay/*.c) $(COMMON) $(RUNTIME) \
    $(STREAM_PRIMITIVES) test/probe/kernels_check.c $(CLIENT) relay/ta_properties.c)
	@mkdir -p $(@D)
	$(CC) -pie -pthread $(sanitized_LINK) $(UNIT_WRAPS) $^ -lcrypto -lm -o $@

# test/fuzz/run builds the fuzzers, with clang. `check` replays their corpora, with gcc.
CLANG ?= clang
FUZZ_TARGETS := open_session invoke_command stored_key
FUZZED := test/fuzz/device.c $(wildcard relay/*.c) $(COMMON) $(filter-out %/storage.c,$(RUNTIME))
FUZZ_WRAPS := $(patsubst %,-Xlinker --wrap=%,device_secret_derive TEE_GenerateRandom \
  TEE_GetSystemTime TEE_AsymmetricVerifyDigest EVP_CipherFinal_ex _exit)

$(FUZZ_TARGETS:%=target/fuzz/%): target/fuzz/%: test/fuzz/%.c $(FUZZED) \
    simulator/runtime/properties.c $(shell find common include relay simulator test/fuzz -name '*.h')
	@mkdir -p $(@D)
	$(CLANG) $(LANGUAGE) $(SANITIZED) -fsanitize=fuzzer $(call includes_for,$<) $(FUZZ_WRAPS) \
	  $(filter %.c,$^) -lcrypto -o $@

target/test/sanitized/replay-%: $(call objects,sanitized,test/fuzz/replay.c $(FUZZED) \
    relay/ta_properties.c) target/obj/sanitized/test/fuzz/%.o
	@mkdir -p $(@D)
	$(CC) -pie $(sanitized_LINK) $(FUZZ_WRAPS) $^ -lcrypto -o $@

STREAM_FUZZED := test/fuzz/stream_session.c test/fuzz/stream_device.c $(wildcard stream/*.c) \
  $(COMMON) $(RUNTIME)
STREAM_WRAPS := $(patsubst %,-Xlinker --wrap=%,TEE_GenerateRandom TEE_GetSystemTime _exit sha256 \
  aead_open aead_seal ed25519_sign ed25519_verify arena_open arena_produce arena_retire arena_veil \
  arena_destroy)

target/fuzz/stream_session: $(STREAM_FUZZED) simulator/runtime/properties.c \
    $(shell find common include simulator stream test/fuzz -name '*.h')
	@mkdir -p $(@D)
	$(CLANG) $(LANGUAGE) $(SANITIZED) -fsanitize=fuzzer $(TA_INCLUDES) -Istream -Isimulator \
	  $(STREAM_WRAPS) $(filter %.c,$^) -lcrypto -o $@

target/test/sanitized/replay-stream_session: $(call objects,sanitized,test/fuzz/replay.c \
    $(STREAM_FUZZED) stream/ta_properties.c)
	@mkdir -p $(@D)
	$(CC) -pie $(sanitized_LINK) $(STREAM_WRAPS) $^ -lcrypto -o $@

JSON_FUZZED := test/fuzz/json_message.c $(wildcard stream/*.c) $(COMMON) $(RUNTIME)

target/fuzz/json_message: $(JSON_FUZZED) simulator/runtime/properties.c \
    $(shell find common include simulator stream test/fuzz -name '*.h')
	@mkdir -p $(@D)
	$(CLANG) $(LANGUAGE) $(SANITIZED) -fsanitize=fuzzer $(TA_INCLUDES) -Istream -Isimulator \
	  $(filter %.c,$^) -lcrypto -o $@

target/test/sanitized/replay-json_message: $(call objects,sanitized,test/fuzz/replay.c \
    $(JSON_FUZZED) stream/ta_properties.c)
	@mkdir -p $(@D)
	$(CC) -pie $(sanitized_LINK) $^ -lcrypto -o $@

check: $(FUZZ_TARGETS:%=replay-%) replay-stream_session replay-json_message
replay-%: target/test/sanitized/replay-% FORCE
	$< test/fuzz/corpus/$*.hex

SANITIZED_PROBE := target/test/sanitized/$(PROBE_UUID).sim
check: $(UNIT_TESTS) $(SANITIZED_PROBE)
	rm -f $(SANITIZED_PROBE).log
	$(UNIT_TESTS) ../protocol/vectors/formats.txt
	! grep . $(SANITIZED_PROBE).log

# clang-tidy comes without the sanitizers' headers, so the fuzzers take gcc's.
LINT_FLAGS = $(call includes_for,$<) $(if $(filter %/properties.c,$<),-Irelay) \
  $(if $(filter test/fuzz/%,$<),-idirafter $(shell $(CC) -print-file-name=include))
$(eval $(call lint_rules,$(shell find common include relay simulator stream test -name '*.[ch]')))

-include $(shell find target/obj/plain target/obj/sanitized -name '*.d' 2> /dev/null)
%.d: ;
