/** The extension's configuration file. */
@NullMarked
package dev.propolis.extension.internal.config;

import org.jspecify.annotations.NullMarked;
