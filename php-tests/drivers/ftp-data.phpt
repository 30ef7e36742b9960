--TEST--
FTP's data connections overlap and can be cancelled, in passive and active mode
--EXTENSIONS--
ftp
--FILE--
<?php
require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

function connect_ftp($isPassive)
{
    ftp_pasv($ftp = driver_table()['ftp']->connect('ftp direct'), $isPassive);
    return $ftp;
}

function download($ftp, $name)
{
    return ftp_fget($ftp, $file = tmpfile(), $name) ? stream_get_contents($file, offset: 0) : false;
}

foreach (['passive' => true, 'active' => false] as $mode => $isPassive) {
    $name = 'pause' . slowed(200) . 'ms';
    [$took] = measure(fn() => same(array_fill(0, 10, $name), await_each(
        array_map(fn() => start(fn() => download(connect_ftp($isPassive), $name)), range(1, 10)),
    )));
    show("$mode downloads overlap", $took < slowed(1000));

    // More than the kernel buffers, so that sending has to wait.
    fwrite($source = tmpfile(), $content = random_bytes(8 << 20));
    rewind($source);
    $ftp = connect_ftp($isPassive);
    $upload = start(fn() => ftp_fput($ftp, $name, $source));
    Async\delay(slowed(50));
    show("$mode upload waits politely", !$upload->isCompleted(), Async\await($upload), download($ftp, $name) === $content);

    cancel_while_waiting(fn() => download($ftp, 'pause2000ms'));
    $next = outcome(fn() => @download($ftp, 'next'));
    show("$mode, after a cancellation", $next === 'next' || is_failure($next));
}
?>
--EXPECT--
passive downloads overlap: true
passive upload waits politely: true true true
passive, after a cancellation: true
active downloads overlap: true
active upload waits politely: true true true
active, after a cancellation: true
