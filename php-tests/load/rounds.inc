<?php

use function Async\{await, delay, spawn, timeout};

require_once __DIR__ . '/../support/http.inc';
require_once __DIR__ . '/../support/resources.inc';

/** Fetches pages in one scope, with cycles, failures and cancellations. Returns what grew after the first fifth. */
function measure_rounds($count)
{
    $server = new HttpServer(fn($path) => $path === '/missing' ? null : 'page');
    $scope = new Async\Scope();
    $fetch = function ($path) use ($server) {
        $transfer = (object) ['curl' => curl_init($server->url . $path), 'body' => ''];
        curl_setopt_array($transfer->curl, [
            CURLOPT_PROXY => '',
            CURLOPT_FAILONERROR => true,
            CURLOPT_HEADERFUNCTION => fn($curl, $line) => Async\suspend() ?? strlen($line),
            CURLOPT_WRITEFUNCTION => fn($curl, $bytes) => strlen($transfer->body = $bytes),
        ]);
        return curl_exec($transfer->curl) ? $transfer->body : throw new RuntimeException('failed');
    };
    $sample = function () {
        delay(20);
        gc_collect_cycles();
        return ['heap' => memory_get_usage(), 'footprint' => footprint(), 'descriptors' => count_descriptors(), 'mappings' => count_mappings()];
    };
    for ($round = 0; $round < $count; $round++) {
        $expected = ['page', 'page', 'failed', 'Coroutine cancelled'][$round % 4];
        $coroutine = $scope->spawn($fetch, $expected === 'failed' ? '/missing' : '/');
        if ($round % 4 === 3) {
            Async\suspend();
            $coroutine->cancel();
        }
        try {
            $outcome = await($coroutine, timeout(3_600_000));
        } catch (Throwable $thrown) {
            $outcome = $thrown->getMessage();
        }
        $outcome === $expected or throw new Exception("round $round gave $outcome");
        $before ??= $round === intdiv($count, 5) ? $sample() : null;
        // Otherwise the peak depends on when the collector happens to run.
        $round % 100 || gc_collect_cycles();
    }
    $growth = [];
    foreach ($sample() as $name => $after) {
        $growth[$name] = $after - $before[$name];
    }
    $server->stop();
    return $growth;
}
