- name: Configure the web servers
  hosts: web
  become: true
  gather_facts: false
  pre_tasks:
    - name: Wait for the SSM agent
      ansible.builtin.wait_for_connection:
  tasks:
    - name: Write the front page
      ansible.builtin.copy:
        content: "{{ greeting }}, on {{ inventory_hostname }}\n"
        dest: /var/www/html/index.html
        mode: "0644"
