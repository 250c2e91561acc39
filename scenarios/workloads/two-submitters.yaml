# Two submitters who have no account on this host share one node.
# Each gets a uid of their own, and a /tmp that nobody else sees.
applications:
  - user: alice
    containers: 2
    command: |
      echo "only for alice" > /tmp/secret
      echo "I am $(whoami), uid $(id -u)"
      sleep 1

  - user: bob
    containers: 2
    command: |
      echo "I am $(whoami), uid $(id -u)"
      sleep 0.5
      test -e /tmp/secret || echo "I cannot see alice's /tmp/secret"
