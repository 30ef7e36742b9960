<?php

function socket_pair()
{
    return stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
}

/** A TCP listener on a free loopback port. */
function listen($backlog = 128)
{
    $context = stream_context_create(['socket' => ['backlog' => $backlog]]);
    return stream_socket_server('tcp://127.0.0.1:0', context: $context);
}

function address_of($server, $scheme = 'tcp')
{
    return "$scheme://" . stream_socket_get_name($server, false);
}

function tcp_pair()
{
    $server = listen();
    $client = stream_socket_client(address_of($server));
    return [$client, stream_socket_accept($server)];
}

/** Writes until the next write would wait. Returns the number of bytes written. */
function fill_send_buffer($stream)
{
    stream_set_blocking($stream, false);
    for ($total = 0; $written = fwrite($stream, str_repeat('.', 65536));) {
        $total += $written;
    }
    stream_set_blocking($stream, true);
    return $total;
}

/** Opens files until the process may open no more. Dropping the result closes them. */
function use_up_descriptors()
{
    for ($files = []; $file = @fopen(__FILE__, 'r');) {
        $files[] = $file;
    }
    return $files;
}
