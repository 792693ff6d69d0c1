/*
 * The stream TA's stand-ins, which the linker puts in place. Its inputs are all signed or sealed,
 * so the cipher is a copy, each hash is zeros, and a signature or a tag passes if it starts with a
 * zero byte. References count from 257. The relay's targets fuzz the real cryptography.
 */
#pragma once

void stream_device_reset(void);
