/** Carries out a node's part of the private network, with WireGuard, nftables and dnsmasq. */
@NullMarked
package dev.muster.engine.network;

import org.jspecify.annotations.NullMarked;
