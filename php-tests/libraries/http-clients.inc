<?php

use Async\AsyncCancellation;

use function Async\{await, delay};

require_once __DIR__ . '/../support/http.inc';

/** 20 coroutines share the client. The server answers only once it has all their requests, so they must overlap. */
function check_shared_client($get, $cancelled = null)
{
    [$arrived, $isOpen] = [0, false];
    $server = new HttpServer(function ($path) use (&$arrived, &$isOpen) {
        for ($arrived++; !$isOpen;) {
            delay(5);
        }
        return "body of $path";
    });
    try {
        $callers = start_many(20, fn($n) => $get("$server->url/$n"));
        $expected = array_map(fn($n) => describe("body of /$n"), range(0, 19));
        [$took] = measure(function () use (&$arrived, &$isOpen, &$expected, $callers, $cancelled, &$outcomes) {
            while ($arrived < 20) {
                delay(5);
            }
            if ($cancelled !== null) {
                $callers[$cancelled]->cancel($cancellation = new AsyncCancellation('by the test'));
                $expected[$cancelled] = describe($cancellation);
                outcome(fn() => await($callers[$cancelled]));
            }
            $isOpen = true;
            $outcomes = array_map(fn($caller) => describe(outcome(fn() => await($caller))), $callers);
        });
        same([], array_diff_assoc($outcomes, $expected));
        // A caller that misses its wake-up sleeps for the library's whole select timeout, a second.
        check($took < slowed(900), 'no wait for a timeout', $took);
        same('body of /later', $get("$server->url/later"));
    } finally {
        $server->stop();
    }
}
