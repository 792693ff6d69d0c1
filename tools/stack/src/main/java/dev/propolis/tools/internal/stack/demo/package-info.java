/** The demo: ECG from bedsides to a nurse's station, through a broker that cannot read it. */
@NullMarked
package dev.propolis.tools.internal.stack.demo;

import org.jspecify.annotations.NullMarked;
