--TEST--
dump_coroutines() shows the scope tree, with each coroutine's state, wait and calls
--FILE--
<?php
use Async\{Channel, Scope};

use function Async\{await, delay, dump_coroutines, spawn, suspend, timeout};

require __DIR__ . '/../support/sockets.inc';

class Server
{
    public function serve($stream, $password)
    {
        fgets($stream);
    }
}

function clean_up_slowly()
{
    try {
        delay(60_000);
    } finally {
        delay(50);
    }
}

[$near, $far] = socket_pair();
$outer = new Scope();
$outer->spawn((new Server())->serve(...), $near, 'sesame');
$inner = Scope::inherit($outer);
$inner->spawn(fn() => (new Channel())->recv(timeout(60_000)));
$empty = Scope::inherit($outer);
$cancelled = new Scope();
$cancelled->spawn(clean_up_slowly(...));
suspend();
$cancelled->cancel();
spawn(fn() => suspend());
suspend();
spawn(fn() => null);
echo str_replace(__FILE__, 'app.php', dump_coroutines());
$outer->cancel();

?>
--EXPECTF--
scope #%d
  coroutine #%d (the main script, %f s old): running
    Async\dump_coroutines() at app.php:38
  coroutine #%d (spawned at app.php:35, %f s old): ready
    Async\suspend() at app.php:35
    {closure%S}()
  coroutine #%d (spawned at app.php:37, %f s old): not started
scope #%d
  coroutine #%d (spawned at app.php:27, %f s old): waiting for read on descriptor %d or timer
    fgets() at app.php:12
    Server::serve()
  scope #%d
    coroutine #%d (spawned at app.php:29, %f s old): waiting for channel%Sor token%S
      Async\Channel::recv() at app.php:29
      {closure%S}()
scope #%d, cancelled
  coroutine #%d (spawned at app.php:32, %f s old, cancelled): waiting for timer
    Async\delay() at app.php:21
    clean_up_slowly()
