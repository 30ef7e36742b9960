--TEST--
Without a descriptor for the poller a wait throws and names the limit, and works again later
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip valgrind needs the descriptors'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    [$a, $b] = socket_pair();
    $files = use_up_descriptors();
    attempt('read', fn() => await(spawn(fread(...), $a, 1)));
    unset($files);
    $reader = spawn(fread(...), $a, 1);
    delay(1);
    fwrite($b, 'x');
    show('afterwards', await($reader));

    $server = listen();
    $client = stream_socket_client(address_of($server));
    $files = use_up_descriptors();
    show('accept', await(spawn(stream_socket_accept(...), $server, 5)));
    show('timers go on', delay(1));
    unset($files);
    show('afterwards', stream_socket_accept($server, 5));
    PHP, [], '-n 64');
?>
--EXPECTF--
read: Async\PollException(%sulimit -n%s)
afterwards: "x"
Warning: stream_socket_accept(): Accept failed: Too many open files
accept: false
timers go on: null
afterwards: stream
status 0
