--TEST--
The example HTTP server shares a port among processes, keeps connections alive, and stops gracefully
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
require __DIR__ . '/examples.inc';

function start_server($address, $processes, $arguments)
{
    $server = start_example('http-server', [$address, ...$arguments]);
    wait_until(fn() => substr_count($server->output(), 'listens') === $processes, $server->output(...));
    return $server;
}

function send($connection, $bytes)
{
    fwrite($connection, $bytes);
    return $connection;
}

/** The status, the Connection header and the body. */
function receive($connection)
{
    $head = stream_get_line($connection, 8192, "\r\n\r\n");
    preg_match('/^HTTP\S+ (\d+).*Length: (\d+).*Connection: (\S+)/s', $head, $match);
    return [(int) $match[1], $match[3], trim(stream_get_contents($connection, $match[2]))];
}

$get = fn($path) => "GET $path HTTP/1.1\r\nHost: test\r\n\r\n";
$server = start_server($address = free_address(), 2, [2]);
$connect = fn() => stream_socket_client("tcp://$address");

$start = hrtime(true);
$connections = array_map(fn() => send($connect(), $get('/slow')), range(1, 40));
$bodies = array_column(array_map(receive(...), $connections), 2);
show('processes; 40 slow requests overlap', count(array_unique($bodies)), hrtime(true) - $start < 4e9);

$idle = send($connections[0], "POST /echo HTTP/1.1\r\nContent-Length: 4\r\n\r\nping" . $get('/nowhere'));
show('pipelined on a used connection', receive($idle), receive($idle));

$lastRequests = [
    "GET /echo HTTP/1.0\r\n\r\n",
    "GET /echo HTTP/1.1\r\nConnection: close\r\n\r\n",
    "nonsense\r\n\r\n",
    "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
    "POST /echo HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n",
];
foreach ($lastRequests as $request) {
    show('closes', receive($connection = send($connect(), $request)), fread($connection, 1), feof($connection));
}

// Once the first of two pipelined requests is answered, the second has begun.
$busy = send($connect(), $get('/') . "POST /echo HTTP/1.1\r\nContent-Length: 8\r\n\r\nhalf");
receive($busy);
usleep(50_000);
$server->signal(SIGTERM);
show('an idle connection closes', fread($idle, 1), feof($idle));
wait_until(fn() => !@$connect(), fn() => 'it still listens');
show('a begun request finishes', receive(send($busy, 'done')));
show('status', $server->wait());
echo $server->output();

$server = start_server(free_address(), Async\available_parallelism(), []);
posix_kill(sscanf($server->output(), 'Process %d')[0], SIGKILL);
show('status after a worker died', $server->wait());
?>
--EXPECTF--
processes; 40 slow requests overlap: 2 true
pipelined on a used connection: [200,"keep-alive","ping"] [404,"keep-alive",""]
closes: [200,"close",""] "" true
closes: [200,"close",""] "" true
closes: [400,"close",""] "" true
closes: [411,"close",""] "" true
closes: [413,"close",""] "" true
an idle connection closes: "" true
a begun request finishes: [200,"close","halfdone"]
status: 0
Process %d listens on http://127.0.0.1:%d
Process %d listens on http://127.0.0.1:%d
status after a worker died: 1
