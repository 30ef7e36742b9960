<?php

require_once __DIR__ . '/../support/files.inc';
require_once __DIR__ . '/../support/report.inc';

/** Lets the other coroutines take turns. Unlike a delay, this gives the same order on any machine. */
function turns($count = 10)
{
    while ($count-- > 0) {
        Async\suspend();
    }
}

/** Returns the outcome after some turns, or throws it if it is a Throwable. */
function after($turns, $outcome)
{
    turns($turns);
    return $outcome instanceof Throwable ? throw $outcome : $outcome;
}

function later($turns, $outcome)
{
    return Async\spawn(after(...), $turns, $outcome);
}

/** Waits until it is cancelled, and then cleans up for a turn. */
function until_cancelled($name)
{
    try {
        Async\delay(60000);
    } finally {
        Async\suspend();
        echo "$name cleaned up\n";
    }
}

/** Replaces each Throwable in nested arrays with "!message". */
function plain($value)
{
    return is_array($value) ? array_map(plain(...), $value) : ($value instanceof Throwable ? "!{$value->getMessage()}" : $value);
}

/** Takes what the channel holds. */
function drain($channel)
{
    for ($values = []; !$channel->isEmpty();) {
        $values[] = $channel->recv();
    }
    return $values;
}

/** A factory of the resources 1, 2, 3 and so on. */
function counter()
{
    return function () {
        static $last = 0;
        return ++$last;
    };
}
