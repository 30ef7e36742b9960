<?php

// What the tests and their peers agree on.

require_once __DIR__ . '/../support/time.inc';

// How long a peer may be asked to wait, in milliseconds.
const BRIEF = 10;
const SLOW = 150 * SLOWDOWN;
const STALLED = 2500 * SLOWDOWN;
const DELAYS = [0, BRIEF, SLOW, STALLED];

const PLAIN_PORT = 7000;
const CLOSED_PORT = 7001;

/** More than the kernel buffers for a socket or a pipe. */
const FLOOD = 6 << 20;

/** The handshake on this port begins after $ms. */
function tls_port($ms)
{
    return 7100 + array_search($ms, DELAYS);
}

/** Any question about this name is answered after $ms. */
function slow_name($ms)
{
    return "wait$ms.test";
}

/** That name's address. The reverse question is as slow. */
function slow_address($ms)
{
    return '127.9.9.' . (1 + array_search($ms, DELAYS));
}
