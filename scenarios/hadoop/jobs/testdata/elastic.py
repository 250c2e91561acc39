"""Has two executors write a shuffle, lets both go, waits at a gate, and has new ones read it."""
import hashlib
import os
import socket
import subprocess
import sys
import threading
import time

from pyspark import SparkContext

MAPS, REDUCERS = 2, 8
gate, rows, readers = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])


def meeting(size):
    """Returns a step that waits until so many tasks run at once, and that fails in any later task."""
    listener = socket.create_server(("127.0.0.1", 0))
    address = listener.getsockname()

    def host():
        with listener:
            guests = [listener.accept()[0] for _ in range(size)]
        for guest in guests:
            guest.close()

    def attend(partition):
        with socket.create_connection(address) as connection:
            connection.recv(1)
        return partition

    threading.Thread(target=host, daemon=True).start()
    return attend


def payload(number):
    return hashlib.blake2b(b"%d" % number).digest()


def checked(row):
    number, content = row
    assert content == payload(number), f"row {number} is damaged"
    return number


with SparkContext() as spark:
    maps = spark.accumulator(0)

    def produce(numbers):
        maps.add(1)
        return ((number, payload(number)) for number in numbers)

    shuffled = spark.range(rows, numSlices=MAPS).mapPartitions(meeting(MAPS)).mapPartitions(produce).partitionBy(REDUCERS)
    shuffled.first()
    while not spark._jsc.sc().getExecutorIds().isEmpty():
        time.sleep(0.1)
    subprocess.run(["sh", gate, os.environ["LOG_DIRS"]], check=True)

    numbers = shuffled.coalesce(readers).mapPartitions(meeting(readers)).map(checked).collect()
    print(f"{len(set(numbers))} rows sum to {sum(numbers)}, and {maps.value} maps have run", flush=True)
