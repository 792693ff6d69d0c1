/** A development stack on loopback: authorization server, broker and TEE. */
@NullMarked
package dev.propolis.tools.internal.stack;

import org.jspecify.annotations.NullMarked;
