--TEST--
A script that never uses the API gets no poller and no thread
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    [$a, $b] = tcp_pair();
    fwrite($a, 'x');
    [$read, $none] = [[$b], null];
    stream_select($read, $none, $none, 1);
    fread($b, 1);
    usleep(1000);
    $pollers = array_filter(glob('/proc/self/fd/*'), fn($link) => str_contains((string) @readlink($link), 'anon_inode'));
    show('pollers, threads, coroutines', count($pollers), count(glob('/proc/self/task/*')), count(Async\get_coroutines()));
    PHP);
?>
--EXPECT--
pollers, threads, coroutines: 0 1 0
status 0
