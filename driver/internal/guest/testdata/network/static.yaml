version: 1
config:
    - type: physical
      name: eth0
      mac_address: "02:00:00:00:00:00"
      subnets:
        - type: static
          address: "198.51.100.10/24"
          gateway: "198.51.100.1"
          dns_nameservers:
            - "198.51.100.53"
          dns_search:
            - "example.com"
    - type: nameserver
      address:
        - "198.51.100.53"
      search:
        - "example.com"
# And at each boot:
# route 4 0.0.0.0/0 198.51.100.1 eth0
