--TEST--
When stacks have filled memory_limit, signals, timeouts and callbacks still work
--EXTENSIONS--
posix
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    [$crowd, $timed, $signal] = [new Scope(), new Scope(), Async\signal(Async\Signal::SIGTERM)];
    $sleeper = $timed->spawn(delay(...), 60000);
    $timed->finally(fn() => print "finally\n");
    do {
        $last = $crowd->spawn(delay(...), 60000);
        $crowd->setExceptionHandler(fn() => null);
        suspend();
    } while (!$last->isCompleted());
    $padding = str_repeat('x', 100000);

    show('callback', Async\Future::completed(1)->map(fn($value) => delay(1) ?? $value + 1)->await());
    show('traversable', Async\await_all_or_fail((fn() => yield Async\Future::completed(3))()));
    posix_kill(getmypid(), 15);
    show('signal', $signal->await()->name);
    $timed->disposeAfterTimeout(1);
    delay(50);
    show('timeout', $sleeper->isCancelled());
    $crowd->cancel();
    PHP, ['memory_limit' => '16M']);
?>
--EXPECT--
callback: 2
traversable: [3]
signal: "SIGTERM"
finally
timeout: true
status 0
