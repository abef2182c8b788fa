// Three hosts for Open MPI on one machine. Each has its own network namespace, name, shared memory and
// temporary folder, and a bridge joins them. All is inside one more namespace, which ends with the run.
import { chmodSync } from "node:fs";
import { hostname } from "node:os";
import { scratch } from "./files.js";

const HOSTS = ["node1", "node2", "node3"];
const SUBNET = "10.0.0";

function script(name: string, lines: string[]): string {
  const path = scratch(name, `#!/bin/sh -e\n${lines.join("\n")}\n`);
  chmodSync(path, 0o755);
  return path;
}

/** Gives the words of `mpirun` for two ranks on the first host and one on each other. */
export function onThreeHosts(): string[] {
  const addresses = [hostname(), ...HOSTS].map((host, at) => `${SUBNET}.${at + 1} ${host}\n`);
  const network = script("network.sh", [
    `mount --bind ${scratch("hosts", `127.0.0.1 localhost\n${addresses.join("")}`)} /etc/hosts`,
    "mount -t tmpfs none /run",
    "ip link set lo up",
    "ip link add switch up type bridge",
    `ip address add ${SUBNET}.1/24 dev switch`,
    ...HOSTS.flatMap((host, at) => [
      `ip netns add ${host}`,
      `ip link add ${host} master switch up type veth peer name eth0 netns ${host}`,
      `ip -n ${host} address add ${SUBNET}.${at + 2}/24 dev eth0`,
      `ip -n ${host} link set eth0 up`,
      `ip -n ${host} link set lo up`,
    ]),
    'exec "$@"',
  ]);
  const setUp = 'hostname "$0"; mount -t tmpfs none /dev/shm';
  const agent = script("agent.sh", [
    "export TMPDIR=/dev/shm",
    `exec ip netns exec "$1" unshare --uts --ipc sh -ec '${setUp}; exec sh -c "$*"' "$@"`,
  ]);
  const settings = {
    plm_rsh_agent: agent,
    plm_rsh_no_tree_spawn: "1",
    oob_tcp_if_include: `${SUBNET}.0/24`,
    btl_tcp_if_include: `${SUBNET}.0/24`,
    btl: "self,vader,tcp",
    pml: "ob1",
    mpi_yield_when_idle: "1",
  };
  // Not every kernel has netem, so strace holds each send back by 1 ms.
  const delay =
    "-f -qq -o /dev/null --seccomp-bpf -e trace=writev -e inject=writev:delay_enter=1000";
  return [
    ...`unshare --map-root-user --net --mount ${network}`.split(" "),
    ...`mpirun --allow-run-as-root --bind-to none --host ${HOSTS[0]},${HOSTS}`.split(" "),
    ...Object.entries(settings).flatMap((setting) => ["--mca", ...setting]),
    ...`strace ${delay}`.split(" "),
  ];
}
