/** The stream TA's output messages, and the compressed audit log in them. */
@NullMarked
package dev.propolis.query.internal.audit;

import org.jspecify.annotations.NullMarked;
