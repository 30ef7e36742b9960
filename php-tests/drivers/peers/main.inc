<?php

// The tests' peers, in a PHP without the extension, with a process for each connection.
// A connection to TEST_PEERS_PORT gets the ports of all the others, as JSON.

require __DIR__ . '/protocols.inc';
require __DIR__ . '/proxy.inc';

function listen_on($port)
{
    $context = stream_context_create(['socket' => ['backlog' => 512, 'tcp_nodelay' => true]]);
    return stream_socket_server("tcp://127.0.0.1:$port", context: $context) ?: exit(1);
}

function port_of($listener)
{
    return (int) explode(':', stream_socket_get_name($listener, false))[1];
}

$listeners = $handlers = $ports = [];
$add = function ($name, $handler, $port = 0) use (&$listeners, &$handlers, &$ports) {
    $handlers[$name] = $handler;
    return $ports[$name] = port_of($listeners[$name] = listen_on($port));
};

$add('directory', function ($client) use (&$ports) {
    @fwrite($client, json_encode($ports));
}, getenv('TEST_PEERS_PORT'));

$servers = [];
foreach (['postgres', 'mariadb', 'redis', 'memcached', 'slapd'] as $name) {
    $servers[$name] = $ports["$name direct"] = (int) getenv('TEST_' . strtoupper($name) . '_PORT');
}
foreach (['http', 'ftp', 'echo'] as $name) {
    $servers[$name] = $add("$name direct", "serve_$name");
}
foreach ($servers as $name => $port) {
    $add($name, fn($client) => relay($client, $port));
    $add("$name late", fn($client) => relay($client, $port, 300));
}
foreach (FAULTS as $fault) {
    $add($fault, fn($client) => misbehave($client, $fault));
}
// A port that is bound, so that nobody else takes it, but does not listen.
$ports['refused'] = port_of($deaf = stream_socket_server('tcp://127.0.0.1:0', flags: STREAM_SERVER_BIND));

pcntl_signal(SIGCHLD, SIG_IGN);
while (true) {
    [$ready, $none] = [$listeners, null];
    stream_select($ready, $none, $none, null);
    foreach ($ready as $name => $listener) {
        $client = @stream_socket_accept($listener, 0);
        if ($client && pcntl_fork() === 0) {
            array_map(fclose(...), $listeners);
            $handlers[$name]($client);
            // PHP's shutdown takes longer than most of these connections last.
            posix_kill(getmypid(), SIGKILL);
        }
        $client && fclose($client);
    }
}
