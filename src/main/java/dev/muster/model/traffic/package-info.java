/** Counts of the requests on fronted HTTP ports, and the rule that judges them. */
@NullMarked
package dev.muster.model.traffic;

import org.jspecify.annotations.NullMarked;
