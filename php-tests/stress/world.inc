<?php
// What a generated program runs in. It notes events on standard error, for judge.inc.

namespace Stress;

use Async, Closure, Exception, Fiber, stdClass, Throwable, WeakMap;
use Async\{Channel, CompositeException, Future, FutureState, OperationCanceledException, Pool, Scope, TaskGroup, TaskSet};

use function Async\{await_all, current_coroutine, delay, get_coroutines, spawn, suspend};

final class Ledger
{
    public static $stream;
    public static $lastId = 0;
    public static $failures = 0;
    public static $objects;
    public static $channels = [];
}

function note($event, $id = null)
{
    $id ??= ++Ledger::$lastId;
    fwrite(Ledger::$stream ??= STDERR, "\n@$event $id\n");
    return $id;
}

function enter()
{
    return note('entered');
}

function leave($entry)
{
    note('left', $entry);
}

function got($value)
{
    note('got', $value->id);
}

function boom()
{
    return new Exception('boom#' . note('thrown') . '#');
}

/** Notes that the program has read the error, and all that it carries. */
function seen($error)
{
    for ($link = $error; $link; $link = $link->getPrevious()) {
        if (preg_match('/boom#(\d+)#|Internal error/', $link->getMessage(), $match)) {
            isset($match[1]) ? note('seen', $match[1]) : note('panic', $link->getMessage());
        }
        array_map(seen(...), $link instanceof CompositeException ? $link->getExceptions() : []);
    }
    return $error;
}

function seen_any(...$arguments)
{
    array_map(seen(...), array_filter($arguments, fn($argument) => $argument instanceof Throwable));
}

function is_cancellation($error)
{
    return $error instanceof \Cancellation && !$error instanceof OperationCanceledException;
}

/** Swallows refusals, and lets cancellations and the program's own errors go on. */
function tolerate(&$variable)
{
    [$error, $variable] = [$variable, null];
    if (is_cancellation($error) || str_starts_with($error->getMessage(), 'boom#')) {
        throw $error;
    }
    seen($error);
}

/** A warning names only the outermost error, so a task fails with one that carries no other. */
function escaping($error)
{
    if (is_cancellation($error)) {
        return $error;
    }
    seen($error);
    return boom();
}

/** Registers an object that must be freed by the end of the round. */
function held($object)
{
    Ledger::$objects[$object] = true;
    return $object;
}

function quit()
{
    note('cut');
    exit(3);
}

/** Nobody is left to end the waits of a scope's finally callback, so only the timeout can. */
function expect_fatal_error()
{
    note('cut');
    ini_set('async.shutdown_timeout', '1');
}

function fatal()
{
    expect_fatal_error();
    eval('function stress_twice() {} function stress_twice() {}');
}

function exhaust_memory()
{
    expect_fatal_error();
    str_repeat('x', (128 << 20) + Ledger::$lastId)[0] === 'x' && note('unlimited');
}

function cancel_after($turns, $coroutine)
{
    spawn(function () use ($turns, $coroutine) {
        while ($turns-- > 0) {
            suspend();
        }
        $coroutine->cancel();
    });
}

function inspect()
{
    foreach (get_coroutines() as $coroutine) {
        $coroutine->getTrace();
        $coroutine->getAwaitingInfo();
        $coroutine->getSuspendLocation();
    }
    Async\dump_coroutines();
}

function advance($kept)
{
    match (true) {
        $kept instanceof Fiber => $kept->resume(),
        $kept instanceof \Generator => $kept->next(),
        default => null,
    };
}

function on_warning($handler)
{
    set_error_handler(function ($level, $message) use ($handler) {
        if ($level !== E_USER_WARNING) {
            return false;
        }
        $handler();
    });
    try {
        trigger_error('warning', E_USER_WARNING);
    } finally {
        restore_error_handler();
    }
}

final class Destructor
{
    private $cycle;

    public function __construct(private Closure $body, $cyclic)
    {
        $this->cycle = $cyclic ? $this : null;
        held($this);
    }

    public function __destruct()
    {
        try {
            ($this->body)();
        } catch (Throwable $error) {
            // It may run anywhere, also in the bookkeeping of this file.
            seen($error);
        }
    }
}

final class Serialized
{
    public function __construct(private Closure $body)
    {
    }

    public function __serialize()
    {
        ($this->body)();
        return [];
    }
}

/** The objects that a program's coroutines share. */
final class World
{
    private $sends = 0;
    public $coroutines = [], $kept = [], $scopes, $groups, $channels, $states, $futures, $pool, $closed;
    private $closing, $sockets = [], $pipe;

    public function __construct()
    {
        $this->closed = (new Future($this->closing = new FutureState()))->ignore();
        $this->scopes = array_map(held(...), [$root = new Scope(), Scope::inherit($root), Scope::inherit()]);
        $this->groups = array_map(held(...), [new TaskGroup(), new TaskGroup(1, scope: $root), new TaskSet(2)]);
        $this->pool = held(new Pool(fn() => suspend() ?? held(new stdClass()), fn() => suspend(), max: 2));
        foreach ([0, 1, 2] as $slot) {
            $this->addChannel($slot, new Channel($slot));
            $this->futures[] = held(new Future($this->states[] = new FutureState()))->ignore();
        }
    }

    public function addChannel($slot, $channel)
    {
        Ledger::$channels[] = $this->channels[$slot] = held($channel);
        if ($this->closing->isCompleted()) {
            $channel->close();
        }
    }

    public function send($slot, $token)
    {
        $this->channels[$slot]->send(held((object) ['id' => $id = ++Ledger::$lastId]), $token);
        note('sent', $id);
        $this->stopFeedback($slot);
    }

    /** A loop that feeds its own channel never waits, so the coroutine that would close it gets no turn. */
    private function stopFeedback($slot)
    {
        ++$this->sends > 2000 && $this->channels[$slot]->close();
    }

    public function sendAsync($slot)
    {
        if ($this->channels[$slot]->sendAsync(held((object) ['id' => $id = ++Ledger::$lastId]))) {
            note('sent', $id);
            $this->stopFeedback($slot);
        }
    }

    public function socket($slot)
    {
        if (!$this->sockets) {
            $this->sockets = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
            // In the cycle collector a read blocks, and nobody could end it.
            array_map(fn($socket) => stream_set_timeout($socket, 0, 3000), $this->sockets);
        }
        return $this->sockets[$slot % 2];
    }

    public function pipe()
    {
        return $this->pipe ??= popen('echo one; echo two', 'r');
    }

    /** Wakes whoever waits for a shared object. */
    public function close()
    {
        foreach ([$this->closing, ...$this->states] as $state) {
            $state->isCompleted() || $state->complete(null);
        }
        array_map(fn($socket) => is_resource($socket) && fclose($socket), $this->sockets);
        array_map(fn($closable) => $closable->close(), [...Ledger::$channels, ...$this->groups, $this->pool]);
    }
}

function others($main)
{
    return array_filter(get_coroutines(), fn($other) => $other !== $main && $other !== current_coroutine());
}

/** Closes the world under its waiters. That must end a program without joins; any other is then cancelled. */
function close_later($world, $seed, $joins, $main)
{
    try {
        for ($turn = $seed % 23; $turn > 0; $turn--) {
            suspend();
        }
        $seed % 5 || delay(1);
    } finally {
        $world->close();
    }
    for ($turn = 0; $joins && $turn < 10; $turn++) {
        suspend();
        array_map(fn($other) => $other->cancel(), others($main));
    }
}

function drain_channels()
{
    foreach (Ledger::$channels as $channel) {
        $channel->close();
        try {
            while (true) {
                got($channel->recv());
            }
        } catch (Async\ChannelException) {
        }
    }
    Ledger::$channels = [];
}

function settle()
{
    do {
        while ($others = others(null)) {
            // Not an await, which would read their errors.
            $done = new FutureState();
            array_pop($others)->finally(fn() => $done->complete(null));
            $others = null;
            (new Future($done))->await();
        }
        // One that is running its finally callbacks is no longer listed.
        $isBusy = Async\runtime_stats()['coroutines_total'] > 1;
        $isBusy && delay(1);
    } while (gc_collect_cycles() || $isBusy || others(null));
}

function play_round($seed, $joins, $program)
{
    Ledger::$failures = 0;
    $world = held(new World());
    spawn(close_later(...), $world, $seed, $joins, current_coroutine());
    // A shutdown may cancel that coroutine before it starts.
    suspend();
    try {
        $program($world);
    } catch (Throwable $error) {
        seen($error);
        unset($error);
    }
    settle();
    if ($seed % 3) {
        array_map(fn($coroutine) => seen($coroutine->getException()), $world->coroutines);
    }
    array_map(fn($scope) => $scope->dispose(), $world->scopes);
    settle();
    unset($world);
    // The contexts of the main script outlive the round, and a destructor may fill them again.
    do {
        Async\current_context()->unset('key');
        Async\coroutine_context()->unset('key');
        settle();
    } while (Async\current_context()->has('key') || Async\coroutine_context()->has('key'));
    drain_channels();
    while (ob_get_level()) {
        ob_end_flush();
    }
    settle();
}

function descriptors()
{
    return count(scandir('/proc/self/fd'));
}

/** Repeats the program until a round leaves no more memory and descriptors in use than the one before. */
function play($seed, $joins, $program)
{
    ini_set('memory_limit', '128M');
    ini_set('display_errors', '0');
    ini_set('log_errors', '1');
    ini_set('zend.exception_ignore_args', '1');
    error_reporting(E_ALL);
    Ledger::$objects = new WeakMap();
    if ($seed % 4) {
        set_exception_handler(fn($error) => seen($error) && note('reported'));
    }
    register_shutdown_function(function () {
        note('ended');
        drain_channels();
    });

    $memory = $descriptors = 0;
    for ($round = 0; $round < 30; $round++) {
        play_round($seed, $joins, $program);
        if (count(Ledger::$objects) > 0) {
            foreach (Ledger::$objects as $object => $_) {
                note('leaked', basename(strtr($object::class, '\\', '/')));
            }
            return;
        }
        if (memory_get_usage() <= $memory && descriptors() <= $descriptors) {
            note('steady');
            return;
        }
        $growing = descriptors() > $descriptors ? 'descriptors' : 'memory';
        $descriptors = descriptors();
        $memory = memory_get_usage();
    }
    note('leaked', $growing);
}

/** In place of a bare throw: the unreachable code after one can crash OPcache's optimizer in PHP 8.5.9. */
function fail()
{
    // A scope's error handler that spawns a failing coroutine would feed itself for ever.
    ++Ledger::$failures > 2000 || throw boom();
}
