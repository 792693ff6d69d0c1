/** Challenges a broker's TEE, and checks the endorsement that it answers with. */
@NullMarked
package dev.propolis.as.internal.endorsement;

import org.jspecify.annotations.NullMarked;
