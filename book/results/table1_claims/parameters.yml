run: ''
