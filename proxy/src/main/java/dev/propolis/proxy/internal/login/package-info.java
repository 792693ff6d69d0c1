/** Turns a User Name and Password into tokens. */
@NullMarked
package dev.propolis.proxy.internal.login;

import org.jspecify.annotations.NullMarked;
