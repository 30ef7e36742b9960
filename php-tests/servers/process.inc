<?php

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

/** A background program. It is stopped when the object goes. */
final class Process
{
    public $pid;
    private $handle;
    private $log;
    private $status;

    public function __construct($command, $environment = [])
    {
        $this->log = tempnam(sys_get_temp_dir(), 'async');
        $files = [['file', '/dev/null', 'r'], ['file', $this->log, 'a'], ['redirect', 1]];
        $this->handle = proc_open($command, $files, $pipes, null, $environment + getenv());
        $this->pid = proc_get_status($this->handle)['pid'];
    }

    public function output()
    {
        return file_get_contents($this->log);
    }

    public function waitUntilListening($address)
    {
        wait_until(fn() => @stream_socket_client($address), fn() => "nothing listens on $address: {$this->output()}");
    }

    public function signal($signal = SIGTERM)
    {
        proc_terminate($this->handle, $signal);
    }

    /** Returns the exit status, or minus the signal that ended it. */
    public function wait()
    {
        wait_until(function () {
            $state = proc_get_status($this->handle);
            $this->status = $state['running'] ? null : ($state['signaled'] ? -$state['termsig'] : $state['exitcode']);
            return !$state['running'];
        }, fn() => "the process runs on: {$this->output()}");
        return $this->status;
    }

    public function __destruct()
    {
        try {
            if ($this->status === null) {
                $this->signal();
                $this->wait();
            }
        } finally {
            $this->status ?? $this->signal(SIGKILL);
            unlink($this->log);
        }
    }
}

function wait_until($condition, $complaint)
{
    for ($deadline = time() + 20; !$condition(); usleep(5000)) {
        time() < $deadline or throw new RuntimeException($complaint());
    }
}

function free_address()
{
    return stream_socket_get_name(listen(), false);
}
