--TEST--
A cycle that only a waiting call holds while the collector runs is collected after the call
--FILE--
<?php
use function Async\{await, spawn, suspend};

function cycle()
{
    $cycle = new stdClass();
    $cycle->itself = $cycle;
    $GLOBALS['weak'] = WeakReference::create($cycle);
    return $cycle;
}

$channel = new Async\Channel();
$sender = spawn(fn() => $channel->send(cycle()));
suspend();
$channel->recv();
gc_collect_cycles();
await($sender);
gc_collect_cycles();
var_dump($weak->get());
?>
--EXPECT--
NULL
